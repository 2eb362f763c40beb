"""From folders of trials to RESULTS.md, trials.csv and report.html. `writing` is the way in."""
