"""Small parts that everything else uses: errors, text, validation and background tasks."""
