from imbalance_cli.cli import main

main(prog_name="imbx")
