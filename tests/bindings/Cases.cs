// The cases of binding.py. Arguments: a case, and a server's address.

using System;
using System.Linq;
using System.Threading;
using Mhics;

internal static class Cases
{
    private const string Sleep = "dormir_à_l'abri";

    private static readonly Frame frame = new Frame();
    private static readonly Reply reply = new Reply();
    private static Client client;
    private static double now;

    public static void Main(string[] arguments)
    {
        switch (arguments[0])
        {
            case "in_process": InProcess(); break;
            case "connect": Connect(arguments[1]); break;
            case "outage": Outage(arguments[1]); break;
            case "credentials": Credentials(arguments[1]); break;
            case "steady": Steady(arguments[1]); break;
            case "fisher": Lake.Main(); break;
            default: throw new ArgumentException(arguments[0]);
        }
    }

    private static void Check(bool holds, string what = "")
    {
        if (!holds) throw new InvalidOperationException("The check failed: " + what);
    }

    private static void Has(string text, string part) => Check(text.Contains(part), text);

    private static T Throws<T>(Action call) where T : Exception
    {
        try
        {
            call();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new InvalidOperationException("Nothing was thrown.");
    }

    private static void Fails(StatusCode code, string part, Action call)
    {
        MhicsException thrown = Throws<MhicsException>(call);
        Check(thrown.Code == code, thrown.Code.ToString());
        Has(thrown.Message, part);
    }

    private static Archetypes Sentries() => new Archetypes().Load("tests/capi/sentry.yaml");

    private static Frame Begin(string id) => frame.Begin(++now).AddNpc(id, "sentry");

    private static Frame OnDuty(this Frame it) => it.Perceive("shift", "day").Perceive("health", 50.5);

    private static Frame SeeThief(this Frame it, ulong id) =>
        it.AddTarget(id).PerceiveTarget("hostile", true).PerceiveTarget("kind", "thief")
            .PerceiveTarget("distance", 9.5);

    private static NpcReply By(this Frame it, Client driver)
    {
        driver.Decide(it, reply);
        return reply.Npcs[0];
    }

    // `expected` has "-stopped", "+started" and "running".
    private static NpcReply Decides(this Frame it, string expected)
    {
        string Name(NpcAction action) => action.Name + (action.Target.HasValue ? "@" + action.Target : "");
        NpcReply npc = it.By(client);
        Check(npc.Code == StatusCode.Ok, npc.Error);
        string said = string.Join(" ", npc.Stopped.Select(action => "-" + Name(action))
            .Concat(npc.Actions.Select(action => (action.Started ? "+" : "") + Name(action))));
        Check(said == expected, said);
        return npc;
    }

    private static void PlayEverything()
    {
        NpcReply ann = Begin("ann").OnDuty().Decides("+patrol");
        Check(ann.Id == "ann" && !ann.Loading && !ann.Local && ann.QuietUntil >= now && reply.Time == now);
        Check(string.Join(" ", ann.Actions[0].Resources) == "legs eyes");
        Begin("ann").SeeThief(ulong.MaxValue).Decides("-patrol +chase@18446744073709551615");
        Begin("ann").Perceive("shift", "night").Decides("-chase@18446744073709551615 +" + Sleep);
        Begin("ann").Unavailable(Sleep).Perceive("alarm", true).Decides("-" + Sleep + " +shout");
        Begin("ann").Perceive("alarm", false).Decides("-shout");

        Begin("bob").SeeThief(0).SeeThief(1).Unavailable("chase", 1).Decides("+chase@0");
        Begin("bob").SeeThief(0).Refused("chase", 0).Decides("+chase@0");
        Begin("bob").SeeThief(0).Finished("chase", 0).Perceive("shift", "night").Decides("+" + Sleep);
        Begin("bob").Refused(Sleep).Decides("+" + Sleep);
        Begin("bob").Finished(Sleep).Decides("");
        Begin("bob").Reset().Decides("+" + Sleep);

        Begin("cat").Score("duty", 1, 2).Need("rest", 0.125).Personality("rest", 3).Decides("");
        Has(client.Explain("cat"), "\"name\":\"duty\",\"personality\":1,\"intensity\":0.75,");
        Has(client.Explain("cat"), "\"name\":\"rest\",\"personality\":3,\"intensity\":0.375,");
        Begin("cat").OnDuty().Score("duty", 2).Decides("+patrol");
        Has(client.Explain("cat"), "\"name\":\"duty\",\"personality\":1,\"intensity\":0.5,");

        Check(Begin("d🐺n").OnDuty().ShareBrain("watch").Decides("+patrol").Id == "d🐺n");
        Begin("d🐺n").Died().Decides("-patrol");
        Fails(StatusCode.NotFound, "d🐺n", () => client.Explain("d🐺n"));  // Only a member is forgotten.

        Begin("eve").OnDuty().Did(Sleep).Cohort("gate").Decides("+patrol");
        Begin("eve").SeeThief(7).Did("chase", 7).Decides("-" + Sleep + " +chase@7");
        Begin("eve").SeeThief(7).Watch().Outcome(won: true).Decides("chase@7");
        NpcReply eve = Begin("eve").Skill(2).By(client);
        Check(eve.Code == StatusCode.InvalidArgument && eve.Actions.Count == 0);
        Has(eve.Error, "skill");

        Fails(StatusCode.InvalidArgument, "time", () => frame.Begin(double.NaN).By(client));
        Check(reply.Code == StatusCode.InvalidArgument && reply.Npcs.Count == 0);
        Fails(StatusCode.NotFound, "nobody", () => client.Explain("nobody"));
        Check(!client.Poll(reply));
        client.Submit(Begin("ann"));
        Check(client.TrySubmit(Begin("bob")) && !client.TrySubmit(Begin("cat")));
        Fails(StatusCode.ResourceExhausted, "in flight", () => client.Submit(frame));
        client.Flush();
        string ids = "";
        while (client.Poll(reply)) ids += reply.Npcs[0].Id;
        Check(ids == "annbob", ids);
    }

    private static void InProcess()
    {
        Check(Version.TryParse(Client.Version, out _));
        Fails(StatusCode.InvalidArgument, "inline:1:", () => new Archetypes().Parse("nam: x", "inline"));
        Fails(StatusCode.InvalidArgument, "timeout",
              () => Client.Connect("127.0.0.1:1", new ClientOptions { Timeout = TimeSpan.MinValue }));
        Throws<ArgumentException>(() => frame.AddNpc("a\0b"));

        client = Client.InProcess(Sentries(), new ClientOptions { Seed = 1, MaxFramesInFlight = 2 });
        GC.Collect();
        GC.WaitForPendingFinalizers();
        PlayEverything();
        client.Close();
        client.Dispose();
        client.Dispose();
        Throws<ObjectDisposedException>(() => client.Poll(reply));
        frame.Dispose();
        Throws<ObjectDisposedException>(() => frame.Begin(0));
    }

    private static void Connect(string address)
    {
        client = Client.Connect(address, new ClientOptions
        {
            MaxFramesInFlight = 2,
            Timeout = TimeSpan.FromMinutes(5),
            KnownArchetypes = Sentries(),
        });
        PlayEverything();
        using (Client other = Client.Connect(address))
        using (Client greedy = Client.Connect(address, new ClientOptions { TakeOver = true }))
        {
            Check(Begin("ann").By(other).Code == StatusCode.AlreadyExists);
            Check(Begin("ann").TakeOver().By(other).Code == StatusCode.Ok);
            client.Detach("bob");
            client.Flush();
            Check(Begin("bob").By(other).Code == StatusCode.Ok);
            Check(Begin("cat").By(greedy).Code == StatusCode.Ok);
        }
    }

    private static void Outage(string address)
    {
        string warnings = "";
        client = Client.Start(Sentries(), new[] { address }, new ClientOptions
        {
            ReplyDeadline = TimeSpan.FromMinutes(1),
            RulesRefresh = TimeSpan.FromSeconds(1),
            MaxBackoff = TimeSpan.FromMilliseconds(100),
            Log = line => warnings += line,
        });
        foreach (string state in new[] { "served", "local", "served" })
        {
            bool seen = false;
            for (int tick = 0; tick < 30000 && !seen; tick++)
            {
                client.TrySubmit(Begin("ann").OnDuty());
                Thread.Sleep(10);
                while (client.Poll(reply))
                {
                    Check(reply.Npcs[0].Actions[0].Name == "patrol");
                    Check(reply.Npcs[0].Local == (reply.LocalCode != StatusCode.Ok), reply.LocalCause);
                    seen |= reply.Npcs[0].Local == (state == "local");
                }
            }
            Check(seen, state);
            Console.WriteLine(state);
        }
        client.Close();
        Has(warnings, "NPCs act locally");
    }

    private static void Credentials(string address)
    {
        var options = new ClientOptions
        {
            Tls = true,
            ServerCaFile = "server.pem",
            ServerName = "brains.test",
            ClientCertFile = "client.pem",
            ClientKeyFile = "client.key",
            AllowPlaintextToken = false,
        };
        Fails(StatusCode.Unauthenticated, "token", () => Client.Connect(address, options));
        options.CredentialsFromEnvironment = true;
        Client.Connect(address, options).Dispose();
        options.CredentialsFromEnvironment = false;
        options.TokenFile = "game.token";
        client = Client.Connect(address, options);
        Begin("ann").OnDuty().Decides("+patrol");
    }

    // Actions start and stop all the time, so the lists grow and shrink.
    private static void Steady(string address)
    {
        var allocated = (Func<long>)Delegate.CreateDelegate(
            typeof(Func<long>), typeof(GC).GetMethod("GetAllocatedBytesForCurrentThread"));
        string[] ids = Enumerable.Range(0, 50).Select(i => "sentry-" + i).ToArray();
        client = Client.Start(Sentries(), new[] { address },
                              new ClientOptions { ReplyDeadline = TimeSpan.FromMinutes(1) });
        int started = 0;
        void Tick()
        {
            frame.Begin(++now);
            foreach (string id in ids) frame.AddNpc(id).OnDuty().Perceive("alarm", now % 2 == 0).SeeThief(1);
            client.Submit(frame);
            while (!client.Poll(reply)) Thread.Sleep(1);
            foreach (NpcReply npc in reply.Npcs)
            {
                foreach (NpcAction action in npc.Actions) started += action.Started ? 1 : 0;
            }
        }

        for (int served = 0; served < 20 && now < 100000; served = reply.LocalCode == StatusCode.Ok ? served + 1 : 0)
        {
            Tick();
        }
        started = 0;
        long before = allocated();
        for (int tick = 0; tick < 200; tick++) Tick();
        long bytes = allocated() - before;
        Check(bytes == 0 && started == 100 * ids.Length, bytes + " bytes, " + started + " starts");
        GC.KeepAlive(new byte[100000]);
        Check(allocated() > before, "the counter works");
    }
}
