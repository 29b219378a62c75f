"""The command line: parse, call the Index, render. Heavy imports wait until a command runs."""
