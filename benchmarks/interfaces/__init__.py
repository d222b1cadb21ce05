"""The same features, done in a notebook and through each of Wirelearn's interfaces."""
