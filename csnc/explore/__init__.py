"""`csnc explore`: the report's page, served live. A session turns each click into calls on the API."""
