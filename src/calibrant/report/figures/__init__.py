"""Vega-Lite figures: one definition serves the HTML report and the SVG, PNG and PDF exports.

Users' text goes only into data rows and literal titles. Field names and expressions are fixed
here, so no name from a user's file is ever parsed by Vega.
"""
