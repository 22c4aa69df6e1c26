"""The names that the report gives to methods."""

METHOD_NAMES = {
    "none": "No augmentation",
    "reweighting": "Reweighting",
    "repetition": "Repetition",
    "smote": "SMOTE",
    "cgan": "CGAN",
    "ctgan": "Improved CTGAN",
    "paper_ctgan": "Paper's CTGAN, leave-one-out",
    "paper_ctgan_target": "Paper's CTGAN, target",
    "paper_ctgan_one_hot": "Paper's CTGAN, one-hot",
    "original_ctgan": "Original CTGAN",
}


def in_sentence(method: str) -> str:
    name = METHOD_NAMES[method]
    if name.isupper():
        return name
    name = name[0].lower() + name[1:]
    if "CTGAN" not in name:
        return name
    sampler, _, encoding = name.partition(", ")
    return f"the {sampler} ({encoding})" if encoding else f"the {sampler}"
