"""`auto` and `learned-gamma-knn`: several models, blended on rows that they did not see."""
