from tablelog.game import Measure, Statistic

STATISTICS = (
    Statistic(
        "stakes",
        "What a stake brings",
        "The points for a staked card, on average. One that puts its seat out brings none.",
        sql="stakes",
        measures=(Measure("mean_points", "Points for a stake", "points", "stakes", "points"),),
        counts=("stakes", "points"),
    ),
)
