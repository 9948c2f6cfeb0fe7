"""Sources that use an account or cost money. None of them is asked unless the user names it."""
