"""PMI vectors, their exact similarity join, and sparse products cut to the top k."""
