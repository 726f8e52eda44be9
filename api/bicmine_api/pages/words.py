"""Plain words for the names that programs use. A name that is not here is shown as it is."""

ALGORITHMS = {"ccs": "CCS", "bibit": "BiBit"}

STATES = {
    "queued": "Waiting",
    "running": "Running",
    "succeeded": "Done",
    "failed": "Failed",
    "cancelled": "Cancelled",
}

FIELDS = {
    "max_missing": "Most missing values",
    "transform": "Scale of the values",
    "min_sd": "Least variation",
    "duplicates": "Repeated genes",
    "universe": "Enrichment background",
    "min_term_genes": "Smallest gene set",
    "max_term_genes": "Largest gene set",
    "threshold": "Correlation threshold",
    "base_genes": "Starting genes",
    "min_genes": "Fewest genes",
    "min_samples": "Fewest samples",
    "max_bscore": "Most correlation elsewhere",
    "select": "Choice for each starting gene",
    "finish": "Finishing",
    "merge_overlap": "Overlap for merging",
    "permutations": "Shuffles",
    "max_fdr": "Highest false discovery rate",
    "relax_threshold": "Relax the threshold if need be",
    "backend": "Processor",
    "max_biclusters": "Most biclusters to keep",
    "max_level": "Highest level",
    "cutoff": "Fixed cutoff",
    "z_score": "Distance from the mean",
    "input_format": "Format",
    "samples_in_rows": "Samples are in rows",
    "genes_in_rows": "Instances are genes",
    "ignore_columns": "Columns to leave out",
    "keep_columns": "Columns to keep",
    "decimal": "Decimal mark",
    "aspect": "Branch of GO",
    "cron": "When",
    "default": "Use it in every job",
}

# In place of a field's own description, where that is written for programmers.
HELP = {
    "threshold": "How closely two genes must agree, from 0 to 1. Lower finds more, and weaker.",
    "transform": "Automatic takes logarithms of counts and intensities, and leaves others alone.",
    "direction": "Which values count as on. Data of 0 and 1 is taken as it is.",
    "tag": "It searches the datasets that were uploaded with this tag.",
    "default": "Otherwise you choose it for each job.",
}

CHOICES = {
    "auto": "Automatic",
    "log2": "Take log2",
    "log2_cpm": "Take log2 of counts per million",
    "highest_sd": "Keep the most variable row",
    "mean": "Take the mean",
    "annotated": "Annotated genes",
    "searched": "All searched genes",
    "up": "High values",
    "down": "Low values",
    "both": "High and low values",
}

FORMATS = {
    "tsv": "Tab-separated",
    "csv": "Comma-separated",
    "semicolon": "Semicolon-separated",
    "spaces": "Space-separated",
    "xlsx": "Excel",
    "soft": "GEO SOFT",
    "series_matrix": "GEO series matrix",
    "gct": "GCT",
    "arff": "ARFF",
    "mtx": "Matrix Market",
    "parquet": "Parquet",
    "h5ad": "AnnData",
}
CHOICES |= FORMATS | {"cpu": "CPU", "gpu": "GPU"}

DOING = {
    "preparing": "Preparing the matrix",
    "binarise": "Deciding which genes are on",
    "search": "Searching",
    "merge": "Merging biclusters",
    "refine": "Refining biclusters",
    "chance": "Testing against chance",
    "score": "Scoring biclusters",
    "enriching": "Testing gene sets",
    "storing": "Storing the result",
}

STAGES = {
    "read": "In the file",
    "missing": "With few missing values",
    "variable": "Variable enough",
    "unique": "Without repeats",
    "not constant": "Not constant",
    "base_genes": "Started from",
    "seeds": "Correlated pairs",
    "seeded": "With a correlated partner",
    "grow": "Gathered enough genes",
    "bscore": "Not correlated elsewhere",
    "merge": "After merging",
    "refine": "With refined versions",
    "chance": "Stronger than chance",
    "completed": "Large enough",
}

# As a label, and after "12 genes".
BEHAVIOURS = {
    "pattern": ("Move together", "rise and fall together"),
    "fragment": ("Fragment", "rise and fall together"),
    "level": ("High or low", "are each high, or else low,"),
    "up": ("High", "are all high"),
    "down": ("Low", "are all low"),
    "on": ("On", "are all on"),
}

TIMES = {
    "0 2 * * *": "Every night at 2:00",
    "0 * * * *": "Every hour",
    "0 18 * * 1-5": "Weekdays at 18:00",
    "0 6 * * 1": "Mondays at 6:00",
}

RIGHTS = {
    "read": "Read only",
    "write": "Read and write",
    "admin": "Read, write and manage keys",
}


def say(vocabulary: dict[str, str], name: str) -> str:
    return vocabulary.get(name) or name.replace("_", " ").capitalize()
