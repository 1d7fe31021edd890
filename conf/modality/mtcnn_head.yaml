# As mtcnn, with the hair and the outline of the head.
defaults: [mtcnn, _self_]

margin: 0.25
