"""The default kernel: a ridge regression of the labels on the neighbors that genes share."""
