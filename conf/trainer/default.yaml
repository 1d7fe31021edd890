accelerator: auto  # auto, cpu or cuda; auto takes a GPU where there is one
precision: auto  # auto, bf16 or fp32; auto takes bf16 where the processor has it natively
epochs: null  # when set, replaces the epochs of every network
