_target_: multibio.datasets.custom.Custom
root: null  # DIR/<modality>/<subject>/<files>; with a manifest, the folder that its paths start from
manifest: null  # a CSV with the columns subject, modality and path
