"""Fitted models as plain arrays. Any module here that declares a `kind` is found."""
