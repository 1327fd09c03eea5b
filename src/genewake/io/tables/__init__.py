"""From a file or a DataFrame to rows, columns and cells, whatever they mean."""
