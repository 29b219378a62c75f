"""Result tables, edited or not, as files that an ad platform takes."""
