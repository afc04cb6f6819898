"""Local models' batches on a Ray cluster. The plan and the journal stay with the runner.

The runner's `Pool` starts a `driver` process, which maps parcels of batches over `Worker`s with
Ray Data. They hand each batch's outcomes to the `Desk`, from which the driver passes them back.
"""
