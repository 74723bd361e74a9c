"""What stands before a classifier: samplers and class weights."""
