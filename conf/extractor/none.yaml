# No step at all: the classifier gets the samples as they are.
{}
