defaults:
  - _self_

study: outputs/main  # the folder that holds everything
