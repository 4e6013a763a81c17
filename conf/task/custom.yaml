# A family of your own, by its import path: task._target_=my_package.MyFamily
_target_: null
name: null
