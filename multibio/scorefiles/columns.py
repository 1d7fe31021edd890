"""The columns of a score file. The names that we write are bob's, where bob has one."""

import re

SCORE, GENUINE, ATTACK = "score", "genuine", "probe_attack_type"
PROBE_COLUMNS = PROBE, PROBE_SUBJECT, PROBE_PERSON = "probe_template_id", "probe_subject_id", "probe_person"
REFERENCE_COLUMNS = REFERENCE, REFERENCE_SUBJECT, REFERENCE_PERSON = (
    "bio_ref_template_id",
    "bio_ref_subject_id",
    "bio_ref_person",
)

OTHER_NAMES = {  # in order of preference
    SCORE: ("scores", "similarity", "distance"),
    GENUINE: ("is_genuine", "label", "target", "mated"),
    ATTACK: (),
    PROBE: ("probe_key", "probe_id", "probe", "probe_label", "test_label", "query"),
    PROBE_SUBJECT: ("probe_subject", "probe_reference_id", "real_id", "real"),
    PROBE_PERSON: (),
    REFERENCE: ("bio_ref_key", "reference_id", "reference", "model_label", "model", "template"),
    REFERENCE_SUBJECT: ("reference_subject", "bio_ref_reference_id", "claimed_id", "claimed"),
    REFERENCE_PERSON: ("reference_person",),
}
ROLES = {name: role for role, names in OTHER_NAMES.items() for name in (role, *names)}

WITHOUT_HEADER = {
    1: (SCORE,),
    2: (GENUINE, SCORE),
    3: (PROBE, REFERENCE, SCORE),
    4: (REFERENCE_SUBJECT, PROBE_SUBJECT, PROBE, SCORE),
    5: (REFERENCE_SUBJECT, REFERENCE, PROBE_SUBJECT, PROBE, SCORE),
}

LABELS = dict.fromkeys(("1", "+1", "1.0", "true", "yes", "genuine", "target", "mated"), True)
LABELS |= dict.fromkeys(("-1", "-1.0", "0", "0.0", "false", "no", "impostor", "imposter", "nontarget"), False)


def plain(name: str) -> str:
    """`Probe subject-ID` gives `probe_subject_id`."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def role_of(name: str) -> str | None:
    return ROLES.get(plain(name))
