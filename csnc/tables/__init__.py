"""The one reader and writer of tables: CSV files, workbooks and data frames."""
