defaults: [all_pairs, _self_]

about: Every iris image of the even-numbered people is compared with every other. Settings were chosen on the odd-numbered people.
test: number % 2 == 0
validation: 0
