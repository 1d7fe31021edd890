_target_: multibio.classifiers.templates.CosineTemplates
combine: mean  # mean: compare with an identity's mean template; max: with its nearest sample
