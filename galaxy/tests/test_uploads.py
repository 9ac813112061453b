"""Galaxy's sniffers detect our files when they are uploaded without a datatype or a file extension."""

import subprocess

from history import TEST_DATA

THREE_BRACKET_LEVELS = ">three levels\nGGAGGAGGACCACCACC\n((.[[.{{.)).]].}}\n"


def test_uploads_get_their_datatypes(galaxy, history, tmp_path):
    cases = {
        "predict": ((TEST_DATA / "rnas.fasta").read_text(), {"dbn": "dbn", "ct": "ct"}),
        "convert": (
            THREE_BRACKET_LEVELS,
            {
                "dbn": "dbn",
                "nested-dbn": "dbn",
                "ct": "ct",
                "stockholm": "stockholm",
                "json": "json",
                "bpseq": "txt",
            },
        ),
    }
    expected = {}
    for command, (input_text, datatypes) in cases.items():
        arguments = ["knotfold-tool", command, "-"]
        for output_format, datatype in datatypes.items():
            arguments += ["--output-as", output_format, tmp_path / f"{command}_{output_format}"]
            expected[f"{command}_{output_format}"] = datatype
        subprocess.run(arguments, input=input_text, text=True, check=True)

    elements = [
        {"name": name, "ext": "auto", "paste_content": (tmp_path / name).read_text()} for name in expected
    ]
    uploads = history.upload_texts(elements)["outputs"]
    assert {
        upload["name"]: galaxy.datasets.show_dataset(upload["id"])["extension"] for upload in uploads
    } == expected
