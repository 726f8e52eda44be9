from bicmine_cli.main import main

main(prog_name="bicmine")
