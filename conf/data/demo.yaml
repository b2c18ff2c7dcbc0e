# Spanish to English on two Bibles and FreeDict: 7 MB, fetched at first use.
_target_: gri.data.sources.demo.demo
verses: null  # take the seeds from this many aligned verses, and none from the dictionary
