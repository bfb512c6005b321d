from claimdesk.cli.main import main

main(prog_name="claimdesk")
