"""Tasks: the manifest, assets, preparation and the clean room."""
