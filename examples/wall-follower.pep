# A two-wheeled robot that keeps a wall at its right, and slows down for what is ahead. It answers in two steps.
#
#   vesicle run examples/wall-follower.pep --steps 2 --set side=0.5 --trace
#
# Expect step 1 to consume the gains too, so that step 2 has none to steer with. A controller needs a host that
# keeps them set: replay.yaml and control-loop.js are two.
follower = {
    H = {robot, brake, left, right};
    structure = [robot [brake ]brake [left ]left [right ]right ]robot;

    # Step 1: how much too far the wall is, and how much too near the obstacle.
    robot = {
        var = {side, target, error, slowdown, cruise, gain};
        pr = {side - target -> 1|error};
        var0 = (0.3, 0.3, 0, 0, 1, 2);
    };

    brake = {
        var = {front};
        E = {reach};
        pr = {1 - front [reach -> ] 1|slowdown};
        var0 = (2);
        E0 = (1);
    };

    # Step 2. Reading a wheel consumes its last speed.
    left = {
        var = {leftWheel};
        pr = {cruise - slowdown + gain * error + 0 * leftWheel -> 1|leftWheel};
    };

    right = {
        var = {rightWheel};
        pr = {cruise - slowdown - gain * error + 0 * rightWheel -> 1|rightWheel};
    };
}
