"""Views of results. Text from users and models stays text in each of them."""
