"""Benchmarks of Assay against its peers. Run each as a module from the checkout."""
