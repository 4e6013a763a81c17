edges_per_node: 1.8  # from 1.6 to 2; denser graphs are less often colourable
