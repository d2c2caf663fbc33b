"""What jobs run. Each module has `run(inputs, outputs, **keywords)`.

A job reruns when its module or anything that it imports changes, so each imports only its own.
"""
