"""Stage 2: load the imports, bind names, remove sugar and turn matches into decision trees."""
