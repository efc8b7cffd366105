# A mount cannot be conditional, so compose.yaml mounts this file where no config file or token file is set.
# Nothing reads it.
