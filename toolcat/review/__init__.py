"""A second opinion from a model, asked once and saved, so that checks stay offline."""
