"""An edited table goes back into its workbook. Parts that it does not concern are copied as they are."""
