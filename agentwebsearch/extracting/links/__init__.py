"""A page's links: finding them in HTML and in Markdown, and listing them."""
