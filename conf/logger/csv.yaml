# history.csv in the run folder. Nothing is sent anywhere.
_target_: gri.reporting.tracking.Tracker
