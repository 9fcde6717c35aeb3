"""The one reader of tables: CSV files, workbooks and data frames."""
