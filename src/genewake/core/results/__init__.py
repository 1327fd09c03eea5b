"""What the verbs return, and the words in which it is summed up."""
