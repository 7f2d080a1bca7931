"""The pytest plugin."""

SHARED_FOLDER = "assay_shared_folder"  # The key under which xdist's workers are told of it.
