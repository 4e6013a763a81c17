"""Reading a trace: thinking markers, sentences, roles, segments and features."""
