from evogauge.cli.main import run

run()
