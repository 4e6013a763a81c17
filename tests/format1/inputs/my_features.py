def hedges(trace):
    return trace.text.count("Perhaps")
