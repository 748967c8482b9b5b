package shell

// usage says what a runner's arguments mean.
type usage struct {
	operands operandMeaning
	flags    flags
}

// flags lists the flags of each role. A closing "=" marks one that takes a value.
type flags [roles]string

type role int

const (
	unlisted  role = iota // it counts as a setting
	inquiries             // they make it a question, a dry run or a server
	ignored               // they change only how it prints, caches or schedules; bare words too
	filters               // they leave out part of what would run
	stricter              // they add to what would run
	settings              // two runs are alike only if both have them; only those that take a value need be listed
	dirs                  // they name the folder to run in
	targets               // they name a target
	skips                 // they have it build the tests but not run them

	roles
)

// operandMeaning is what a runner's operands select.
type operandMeaning int

const (
	projectPaths operandMeaning = iota // paths in the project of the folder that it runs in
	treePaths                          // paths, and a run in a folder takes in the folders below
	goPackages                         // folders, with those below them only after "/..."
	testNames                          // filters
	ownMeaning                         // settings
)

// commonUsage applies after a runner's own, and to what a task passes on.
var commonUsage = usage{projectPaths, flags{
	ignored: "-v -vv -vvv -q --verbose --quiet --silent --color --no-color --colors --no-colors --ansi --no-ansi --no-progress " +
		"--reporter= --reporters= --format= --output-format= --pretty --no-cache --bail --fail-fast --no-fail-fast " +
		"--timeout= --jobs= --parallel --runInBand --watch=false --watchAll=false --ci --run --nocapture -count=1",
	filters:   "-run= -k= -t= -g= --grep= --filter= --tests= --testNamePattern= --test-name-pattern= --testPathPattern= --exclude= --shard=",
	stricter:  "--coverage --strict",
	settings:  "--config=",
	inquiries: "--help -h --version --list -list --list-tests --listTests --collect-only --dry-run --dry --watch --watchAll --init --showConfig --print-config",
}}

var (
	pathUsage     = usage{projectPaths, flags{ignored: "analyse analyze"}}
	treeUsage     = usage{treePaths, flags{ignored: "--fix --cache --show-error-codes --statistics", settings: "-c= --ext= --select="}}
	compilerUsage = usage{ownMeaning, flags{ignored: "-o=", inquiries: "-E -version"}}
	scriptUsage   = usage{ownMeaning, flags{}}

	goUsage = usage{goPackages, flags{
		ignored:   "-json -x -timeout= -p= -parallel= -failfast -cover -coverprofile= -covermode= -coverpkg= -o= -fullpath -benchmem --junitfile=",
		filters:   "-skip= -short",
		stricter:  "-race -count= -shuffle= -bench= -fuzz=",
		settings:  "-tags= -ldflags= -gcflags= -mod= -cpu= -benchtime= -fuzztime=",
		dirs:      "-C=",
		inquiries: "-n",
		skips:     "-c",
	}}
	golangciUsage = usage{treePaths, flags{
		ignored:  "--fix --out-format= --allow-parallel-runners --max-same-issues= --max-issues-per-linter=",
		filters:  "--new --new-from-rev= --disable= -D=",
		settings: "-c= -E= --enable= --enable-only= --build-tags=",
	}}
	pytestUsage = usage{treePaths, flags{
		ignored: "-s -x -l -r= -n= --tb= --maxfail= --exitfirst --capture= --durations= --no-header --no-summary --disable-warnings --showlocals " +
			"--junitxml= --junit-xml= --cov --cov-report= --no-cov --ff --log-cli-level= --dist= --basetemp=",
		filters:   "--lf --last-failed --sw --deselect= --ignore= --ignore-glob=",
		stricter:  "--cov-fail-under= -W=",
		settings:  "-m= -p= -c= -o= --rootdir=",
		inquiries: "--co --fixtures --markers --setup-plan --setup-only -V",
	}}
	unittestUsage = usage{projectPaths, flags{ignored: "discover -b -f --failfast --buffer --keepdb --noinput --verbosity=", settings: "-p= --settings=", targets: "-s="}}
	toxUsage      = usage{projectPaths, flags{settings: "-e= -s= -c=", ignored: "-p -r", inquiries: "-l -a list config", skips: "--notest --install-only"}}

	jestUsage = usage{projectPaths, flags{
		ignored:   "-i -w= -R= --maxWorkers= --workers= --forceExit --detectOpenHandles --no-coverage --passWithNoTests --json --testTimeout= --exit --test-reporter=",
		filters:   "-o --onlyChanged --onlyFailures --findRelatedTests --project= --selectProjects= --spec= --last-failed",
		settings:  "-c= -r= --require= --import=",
		inquiries: "--ui --clearCache",
	}}
	vitestUsage = usage{projectPaths, flags{ignored: "run --no-coverage --passWithNoTests", filters: "--project= --changed", settings: "-c=", dirs: "--root=", inquiries: "list watch dev --ui"}}
	tscUsage    = usage{ownMeaning, flags{ignored: "--noEmit --incremental", settings: "-p= --project=", inquiries: "-v -w --listFilesOnly"}}

	cargoUsage = usage{testNames, flags{
		ignored:  "run -j= --color= --message-format= --locked --offline --frozen --show-output --no-capture --test-threads=",
		filters:  "-p= --package= --lib --bins --bin= --test= --doc --exact --skip= -E=",
		stricter: "--workspace --all --all-targets --include-ignored -D= -W=",
		settings: "--features= -F= --target= --manifest-path= --profile= -A=",
		skips:    "--no-run",
	}}
	dotnetUsage = usage{projectPaths, flags{
		ignored:   "-v= --verbosity= -l= --logger= --nologo --no-restore --results-directory= --collect= --tl",
		filters:   "--no-build",
		settings:  "-c= --configuration= -f= --framework=",
		inquiries: "-t",
	}}
	pesterUsage  = usage{projectPaths, flags{ignored: "-output= -passthru -ci -enableexit", filters: "-tag= -tagfilter= -excludetag= -fullnamefilter=", targets: "-path= -script="}}
	rspecUsage   = usage{projectPaths, flags{ignored: "-f= -b --backtrace --profile --order= --seed=", filters: "-e= --example= -n= --only-failures --next-failure", settings: "--tag= -t="}}
	phpunitUsage = usage{projectPaths, flags{ignored: "--testdox --no-coverage --stop-on-failure --compact --log-junit=", filters: "--testsuite= --group= --exclude-group=", settings: "-c="}}
	ctestUsage   = usage{ownMeaning, flags{
		ignored:   "-V -VV -j= --output-on-failure --progress --stop-on-failure",
		filters:   "-R= -E= -L= -LE= -I= --rerun-failed",
		settings:  "-C= --preset=",
		dirs:      "--test-dir=",
		inquiries: "-N --show-only",
	}}
	cmakeUsage     = usage{ownMeaning, flags{ignored: "-j=", filters: "--target=", settings: "--preset="}}
	bazelUsage     = usage{goPackages, flags{ignored: "--test_output= -k --keep_going", filters: "--test_filter=", inquiries: "--nobuild"}}
	preCommitUsage = usage{testNames, flags{ignored: "--show-diff-on-failure", stricter: "--all-files -a"}}

	npmUsage = usage{testNames, flags{
		ignored: "-s --if-present --loglevel= --stream",
		filters: "--filter= -F= -w= --workspace= workspace=",
		dirs:    "--prefix= -C= --dir= --cwd=",
	}}
	monorepoUsage = usage{testNames, flags{ignored: "-t --target --all --force --skip-nx-cache --continue --stream --output-style= --concurrency=", filters: "-F= --scope= -p= --projects="}}
	taskUsage     = usage{ownMeaning, flags{ignored: "-s --force --trace", settings: "-f= -E=", dirs: "-C= -d= --dir= --cd=", inquiries: "-n -l -T --summary --show"}}
	railsUsage    = usage{projectPaths, flags{ignored: "-b --trace", filters: "-n= --name=", inquiries: "-T"}}
	makeUsage     = usage{projectPaths, flags{
		ignored:   "-s -k -B -j --no-print-directory",
		settings:  "-f=",
		dirs:      "-C= --directory=",
		inquiries: "-n -q -t -p --just-print --recon --question",
	}}
	mavenUsage = usage{projectPaths, flags{
		ignored:   "-B -e -X -U -o -ntp -fae -T= -am --batch-mode --offline --no-transfer-progress",
		filters:   "-Dtest= -Dit.test= -pl= --projects=",
		settings:  "-f= -P= -s=",
		inquiries: "-v",
		skips:     "-DskipTests -Dmaven.test.skip -Dmaven.test.skip.exec",
	}}
	gradleUsage = usage{projectPaths, flags{
		ignored:   "-i -s --info --stacktrace --console= --no-daemon --daemon --offline --continue --rerun --rerun-tasks --warning-mode=",
		filters:   "-x= --exclude-task=",
		dirs:      "-p= --project-dir=",
		inquiries: "-m -v",
	}}
)
