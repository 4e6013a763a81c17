defaults:
  - only_keys
  - _self_

study: outputs/main     # it stays as it is
output: outputs/export  # the folder to write; none of your own files in it is replaced
credit: null            # a sentence for the data set's card, on whose questions or traces you used
trust: null             # import paths that the study names, and that you allow on this machine
