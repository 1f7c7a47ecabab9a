"""The options that the `esl` commands share."""

import click

from evogauge.cli.options import alignment_options, choice, together

loci_options = together(
    click.argument("loci"),
    alignment_options,
    click.option(
        "--traits", metavar="FILE", multiple=True, help="A table of categorical traits, as one more locus."
    ),
)
against_option = click.option(
    "--against",
    type=choice("rest", "sister", "sisters"),
    help="What a clade is set against: the rest, its sister, or sisters until they are as "
    "many. [default: rest]",
)
positive_option = click.option("--positive", metavar="CLASS", help="The class that scores above 0.")
hypothesis_options = together(
    click.option(
        "--classes", metavar="FILE", help="A table of species and class; more columns are more traits."
    ),
    positive_option,
    click.option("--tree", metavar="FILE", help="For --clade, and for the figure of the classes."),
    click.option("--clade", metavar="NAME", help="A node's label, or tips that span the clade: A,B."),
    against_option,
)
model_options = together(
    click.option(
        "--lambda1", metavar="RATIOS", help="Penalty on sites, below 1: 0.1, or 0.1,0.3, or 0.1:0.9:0.1."
    ),
    click.option("--lambda2", metavar="RATIOS", help="Penalty on genes, likewise. 0 gives the lasso."),
    click.option("--ridge", type=float, help="Elastic-net penalty. [default: 1 in the default run, else 0]"),
    click.option(
        "--steps", type=int, help="Stop after so many FISTA steps, as the published tools do at 100."
    ),
    click.option("--tolerance", type=float, help="The duality gap to reach. [default: 1e-7]"),
    click.option(
        "--groups",
        type=choice("genes", "codons", "windows"),
        help="What --lambda2 penalises. [default: genes]",
    ),
    click.option("--window", type=int, help="Sites in a window."),
    click.option(
        "--all-columns", is_flag=True, help="Keep constant sites and singletons, as the paper does."
    ),
    click.option("--ambiguity-as-bases", is_flag=True, help="Count R as both A and G, and so on."),
    click.option(
        "--unknown-as-state", is_flag=True, help="Count N, X and ambiguity codes as residues, as MyESL does."
    ),
)
fit_options = together(
    model_options,
    click.option("--gap-as-state", is_flag=True, help="Count a gap as a residue."),
    click.option("--categories", metavar="FILE", help="A table of gene and functional category."),
    click.option("--lambda3", type=float, help="Penalty on the categories, below 1."),
    click.option(
        "--select", type=choice("cv", "stability"), help="Choose by cross-validation or stability selection."
    ),
    click.option(
        "--refit",
        type=float,
        metavar="PENALTY",
        help="Refit by ridge regression, with errors; the paper's is 0.1.",
    ),
    click.option(
        "--balance", type=choice("weights", "up", "down", "none"), help="Of the classes. [default: weights]"
    ),
    click.option("--cross-validate", is_flag=True, help="Also score each species by a fit without it."),
    click.option("--folds", type=int, help="For --cross-validate and --select cv. [default: 5]"),
    click.option("--bootstrap", type=int, metavar="N", help="Replicates for the support of genes and sites."),
    click.option(
        "--resample", type=choice("species", "sites"), help="What the bootstrap draws. [default: species]"
    ),
    click.option("--permutations", type=int, metavar="N", help="Fits to shuffled classes, as a null."),
)
