"""git repositories, here and elsewhere: their names, their history, and moving commits between them."""
