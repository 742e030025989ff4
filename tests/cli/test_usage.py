"""Commands, options and help."""

import re
from pathlib import Path

import pytest

from harness import EVERY_COLUMN, files_here

SEARCH = ("search", "q.fa", "db.fa")
COMMANDS = ["search", "align", "index", "dtw", "scan", "sort", "merge", "devices"]


def test_version(wm):
    assert re.fullmatch(rb"warpmatch \d+\.\d+\.\d+\n", wm.output("--version"))


def test_overview_lists_the_commands(wm):
    overview = wm.output("--help")
    assert overview == wm.output("-h") == wm.output("help")
    assert re.findall(r"^  (\w+) ", overview.decode(), re.MULTILINE) == [*COMMANDS, "map", "join", "plot"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_for_a_command(wm, command):
    text = wm.output("help", command)
    assert text == wm.output(command, "--help") == wm.output(command, "--nonsense", "-h")
    assert text.startswith(f"Usage: warpmatch {command} ".encode())
    assert max(map(len, text.splitlines())) <= 80


def test_help_gives_the_gap_convention_and_the_columns(wm):
    words = wm.output("help", "search").decode().split()
    assert "BLAST's 11/1 is 12/1" in " ".join(words)
    assert set(EVERY_COLUMN.split(",")) <= {word.rstrip(".") for word in words}


def test_the_manual_has_every_option_and_column(wm):
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text()
    options = {
        o for command in COMMANDS for o in re.findall(r"--[a-z-]+", wm.output("help", command).decode())
    }
    assert [name for name in [*options, *EVERY_COLUMN.split(",")] if f"`{name}" not in manual] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no command"),
        ("serach", "did you mean search?"),
        ("help indx", "did you mean index?"),
        ("--versoin", "did you mean version?"),
        ("frobnicate", "unknown command 'frobnicate'"),
        ("--quiet search", "a command must come before '--quiet'"),
        ("search", "QUERIES is missing"),
        ("search q.fa", "DATABASE is missing"),
        ("search a b c", "unexpected argument 'c'"),
        ("search - -", "standard input can be read only once"),
        ("index db.fa", "-o DATABASE is missing"),
        ("index -o db.wm", "FASTA is missing"),
        ("index db.fa -o db.wm --top 3", "unknown option '--top'"),
        ("devices cuda", "unexpected argument 'cuda'"),
        ("devices --device gpu", "unknown device 'gpu'"),
    ],
)
def test_wrong_command(wm, line, message):
    assert message in wm.error(2, *line.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--treads 2", "did you mean --threads?"),
        ("--gapextend=3", "did you mean --gap-extend?"),
        ("-gapopen 11", "BLAST's 11/1 is 12/1"),
        ("-max_target_seqs 5", "use --top"),
        ("-db x", "warpmatch search QUERIES DATABASE"),
        ("--col score", "did you mean --columns?"),
        ("-evalue 1", "did you mean --evalue?"),
        ("-out x", "did you mean --output?"),
        ("-outfmt 6", "unknown option '-outfmt'; the default is BLAST's -outfmt 6"),
        ("--zzz", "see 'warpmatch help search'"),
        ("--top", "--top needs a value"),
        ("--top=", "--top needs a value"),
        ("-o --quiet", "--output needs a value"),
        ("--header=yes", "--header takes no value"),
        ("--mode lcoal", "did you mean local?"),
        ("--mode 1", "local|global|fit|overlap"),
        ("--strand minus", "plus|both"),
        ("--alphabet dna", "auto|protein|nucleotide"),
        ("--format sam", "tsv|pairwise"),
        ("--columns qseqid,evlaue", "did you mean evalue?"),
        ("--columns zzzzzz", "unknown column 'zzzzzz'"),
        ("--columns ,", "names no column"),
        ("--columns " + "std," * 11, "at most 128"),
        ("--format pairwise --header", "--header goes with --format tsv"),
        ("--format pairwise --columns score", "--columns goes with --format tsv"),
        ("--device cuda:x", "unknown device 'cuda:x'"),
        ("--device cpu,", "unknown device"),
        ("--gap-open 1 --gap-extend 5", "gap"),
        ("--matrix BLOSUM62 --match 1 --mismatch -1", "matrix"),
        ("--matrix BLOSUM62 --alphabet nucleotide", "BLOSUM62"),
        ("--matrix BLOSUM62 --strand both", "strand"),
        ("--mode global --evalue 1", "local"),
        ("--mode global --evalue 1 --strand both", "local"),
        ("--matrix BLOSUM62 --gap-open 40 --evalue 1", "constants"),
    ],
)
def test_wrong_options_are_refused_before_any_input_is_opened(wm, options, message):
    assert message in wm.error(2, *SEARCH, "-o", "hits", *options.split())
    assert files_here() == []


@pytest.mark.parametrize(
    ("option", "values"),
    [
        ("--top", ["0", "-1", "3x", "1.5", "1e3", " 3", "0x10", "-", "9" * 20]),
        ("--evalue", ["-1", "nan", "1e", "e", "1e999", "0x1p3", "1,5", "-inf", "1 "]),
        ("--threads", ["-1", "1025", "two", str(2**32 + 1)]),
        ("--memory", ["0", "-1G", "G", "4X", "4Gi", "1.2.3G", "0.1", "1e3", "4 G", "99999999T"]),
        ("--match", ["0", "32768"]),
        ("--mismatch", ["3", "-32768", str(-(2**31))]),
        ("--gap-open", ["-11", "32768"]),
        ("--gap-extend", ["-1", "0.5"]),
    ],
)
def test_numbers_are_read_strictly(wm, option, values):
    for value in values:
        message = wm.error(2, *SEARCH, option, value)
        assert f"{option} takes" in message
        assert f"not '{value}'" in message


@pytest.mark.usefixtures("proteins")
def test_sizes_that_are_equal_run_out_alike(wm):
    def complaint(size):
        return wm.error(1, *SEARCH, "--memory", size)

    assert len({complaint(size) for size in ["1536", "1536B", "1.5K", "1.5k", "1.5KiB", "1.536KB"]}) == 1
    assert complaint("1.5K") != complaint("1.5KB")
    assert len({wm.output(*SEARCH, "--memory", size) for size in ["512M", "4G", "1.5GiB", "2GB", "1T"]}) == 1


@pytest.mark.usefixtures("nucleotides")
def test_spellings_of_one_command_line(wm):
    expected = wm.output(*SEARCH, "--match", "1", "--mismatch", "-2", "--top", "2")
    assert expected != wm.output(*SEARCH, "--top", "2")
    Path("--help").write_bytes(Path("db.fa").read_bytes())
    for line in [
        "--match=1 --mismatch=-2 --top=2 q.fa db.fa",
        "--match +1 q.fa --mismatch -2 db.fa --top 9 --top 2 -o -",
        "--match 1 --mismatch -2 --top 2 -- q.fa --help",
    ]:
        assert wm.output("search", *line.split()) == expected


def test_an_argument_cannot_steer_the_terminal(wm):
    assert r"'a\x1b[2J b'" in wm.error(2, "a\x1b[2J\nb")


@pytest.mark.usefixtures("proteins")
def test_verbose_adds_to_standard_error_alone(wm):
    plain = wm.run(*SEARCH, "--device", "cpu")
    verbose = wm.run(*SEARCH, "--device", "cpu", "-v")
    assert plain.stderr == b""
    assert plain.stdout == verbose.stdout
    hits = len(plain.stdout.splitlines())
    for fact in [
        "q.fa: 5 sequences",
        "db.fa: 30 sequences",
        "BLOSUM62",
        "device: cpu",
        "GCUPS",
        f" {hits} hits",
    ]:
        assert fact in verbose.stderr.decode()
