"""What the rules read and write: the vocabulary, the parameters, the state and the map."""
